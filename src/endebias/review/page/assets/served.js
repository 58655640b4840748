// A served page keeps decisions in the command's folder, and takes new advice with each round.
const POLL = 1000; // milliseconds between two looks at the server
const PATIENCE = 8000; // for an answer from it
const GONE = "The page cannot save, as endebias review does not answer. All decisions so far are on disk. If it has stopped, run it again.";

class OnServer {
  #state = data.state;
  #checked = new Map(data.state.checked);
  #past = []; // of [row, what it was before]
  #round = data.round.number; // whose advice is on show
  #waiting = null; // a newer round, which must not change the row under the reviewer's eyes
  #problem = "";
  #thenFinish = false; // once the question about the cue is answered
  #finished = false;
  ending = ["That is all for now", "New rows may come with the next round. Or finish, to save the model."];

  start() {
    const kept = recall(`${data.storage}-past`);
    if (kept?.edition === data.edition) this.#past = kept.past;
    byId("ask").onclick = byId("ask-again").onclick = () => this.#showCue(false);
    byId("cue").onclick = ({ target }) => target.matches("[data-cue]") && inTurn(() => this.#answerCue(target.dataset.cue));
    byId("guide").onclick = () => showTab("progress");
    byId("result").oncancel = (event) => event.preventDefault();
    this.#drawRound(data.round);
    this.#poll();
  }

  pictureAddress = (row) => `picture/${row}${location.search}`;
  inFile = () => "";
  overruled = () => "";
  of = (row) => this.#checked.get(row) ?? "";

  get answers() {
    return [...this.#checked.values()];
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  async set(row, label) {
    const before = this.of(row);
    await this.#save(row, label);
    this.#keep([...this.#past.slice(-1000), [row, before]]);
  }

  async undo() {
    const [row, before] = this.#past.at(-1);
    await this.#save(row, before);
    this.#keep(this.#past.slice(0, -1));
    return row;
  }

  async finish() {
    if (this.#asksAboutCue) return this.#showCue(true);
    const dialog = byId("result");
    dialog.replaceChildren(element("h2", "", "Fitting and saving the model…"), element("progress", ""));
    dialog.showModal();
    try {
      dialog.innerHTML = (await this.#ask("finish", {}, null)).html; // The server has escaped users' text.
      this.#finished = true;
    } catch (error) {
      const back = Object.assign(element("button", "primary", "Back to the review"), { onclick: () => dialog.close() });
      dialog.replaceChildren(element("h2", "", "The model is not saved yet"), element("p", "", this.#problem || error.message), element("p", "", back));
    }
  }

  // The rows so far stay as they are, and the new round's follow.
  beforeMoving() {
    const round = this.#waiting;
    if (!round) return;
    [advice, tickets, this.#round, this.#waiting] = [round.advice, new Map(round.tickets), round.number, null];
    readAdvice();
    offerViews();
    this.#drawRound(round);
    if (queue.search || view().show !== TO_CHECK) return;
    const [seen, { place }] = [new Set(queue.rows.slice(0, queue.place + 1)), queue];
    queue.fill({ search: "", ...view() });
    [queue.rows, queue.place] = [[...new Set([...seen, ...queue.rows])], place];
  }

  draw() {
    const { busy, trouble, budget, cue } = this.#state;
    Object.assign(byId("unsaved"), { hidden: !this.#problem, textContent: this.#problem });
    Object.assign(byId("trouble"), { hidden: !trouble, textContent: trouble });
    byId("asking").hidden = !this.#asksAboutCue;
    byId("answered").hidden = !(byId("cue").children.length && cue);
    byId("answer-given").textContent = `The model ${cue === "off" ? "uses" : "ignores"} the cue that it found.`;
    byId("activity").dataset.state = this.#problem ? "lost" : busy ? "busy" : "saved";
    byId("activity").textContent = this.#problem ? "Not saving" : busy ? "Saved · learning" : "Saved";
    if (queue.search || view().show !== TO_CHECK) return;
    const { size } = this.#checked;
    byId("tally").textContent = size >= budget ? `${count(size)} checked. Finish, or go on.` : `${count(size)} of ${count(budget)} checked`;
    Object.assign(byId("bar"), { max: budget || 1, value: size });
  }

  get #asksAboutCue() {
    return Boolean(byId("cue").children.length) && !this.#state.cue;
  }

  #keep(past) {
    this.#past = past;
    remember(`${data.storage}-past`, { edition: data.edition, past });
  }

  async #save(row, checked) {
    const began = performance.now();
    this.#adopt(await this.#ask("decision", { row, checked, ticket: tickets.get(row) ?? "" }));
    if (performance.now() - began > POLL) setbacks += 1; // Keys pressed meanwhile were for a row not yet seen.
  }

  #showCue(thenFinish) {
    this.#thenFinish = thenFinish;
    byId("cue").showModal();
  }

  async #answerCue(cue) {
    byId("cue").close();
    this.#adopt(await this.#ask("cue", { cue }));
    open();
    if (this.#thenFinish) await this.finish();
  }

  #drawRound({ overview, cue, history }) {
    byId("overview").innerHTML = overview; // The server has escaped users' text.
    if (!byId("cue").open) byId("cue").innerHTML = cue;
    drawExamples(byId("cue"));
    drawOverview();
    drawProgress(history);
  }

  // Answers may overtake each other, so an older one is dropped.
  #adopt(state) {
    if (state.version < this.#state.version) return;
    this.#state = state;
    if (state.checked) this.#checked = new Map(state.checked);
  }

  async #poll() {
    if (this.#finished) return;
    try {
      const state = await this.#ask("state", { known: this.#state.version });
      const isNews = state.version > this.#state.version; // from another tab
      this.#adopt(state);
      if (this.#state.round > (this.#waiting?.number ?? this.#round)) {
        this.#waiting = await this.#ask("round", {}, null);
        this.#drawRound(this.#waiting);
      }
      if (this.#waiting && queue.row === undefined) inTurn(() => queue.row === undefined && (this.beforeMoving(), queue.resume(queue.place), open()));
      else if (isNews) draw();
      else this.draw();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    } finally {
      setTimeout(() => this.#poll(), POLL);
    }
  }

  async #ask(path, question, patience = PATIENCE) {
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(question) };
    let response, reply;
    try {
      response = await fetch(path + location.search, { ...request, signal: patience && AbortSignal.timeout(patience) });
      reply = await response.json();
    } catch {
      reply = { problem: GONE };
    }
    // Only a decision that is saved shows that the disk is well again.
    if (reply.problem || path === "decision" || this.#problem === GONE) this.#problem = this.#finished ? "" : (reply.problem ?? "");
    if (!reply.problem && response.ok) return reply;
    this.draw();
    throw new Refusal(reply.refusal ?? "That was not saved.");
  }
}

const decisions = new OnServer();
