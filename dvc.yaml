# END, from data to tables. The other studies are in stages/*/dvc.yaml, and `dvc repro` runs them
# too. The values of `${...}` are in params.yaml, and docs/pipeline.md is the manual.
#
# A dep such as data/fingerprints/stages.train stands for that module, all that it imports, and
# the releases of the packages that they use.

stages:
  fingerprint:
    desc: Note what has changed in the code, the installed packages and your local data.
    cmd: python -m stages.fingerprint
    always_changed: true
    outs:
      - data/fingerprints: {cache: false, persist: true}

  check_params:
    desc: Refuse bad params before anything trains.
    cmd: python -m stages.check_params
    deps:
      - data/fingerprints/stages.check_params
      - data/fingerprints/endebias.datasets
      - data/fingerprints/endebias.methods
    params:
      - params.yaml:
    outs:
      - data/check_params/passed: {cache: false}

  # ---- The data

  download:
    desc: Fetch each data set, or find your copy of it.
    matrix:
      data: ${profile.datasets}
    cmd: python -m stages.download ${item.data}
    deps:
      - data/fingerprints/stages.download
      - data/fingerprints/endebias.datasets
      - data/fingerprints/sources
      - data/check_params
    params:
      - sources
      - datasets
    outs:
      - data/${profile.name}/classification/${item.data}/download/source.txt

  features:
    desc: Turn it into what the network reads.
    matrix:
      data: ${profile.datasets}
    cmd: python -m stages.features ${item.data}
    deps:
      - data/fingerprints/stages.features
      - data/${profile.name}/classification/${item.data}/download
    params:
      - profile.backbone
      - profile.full_networks
    outs:
      - data/${profile.name}/classification/${item.data}/features/prepared

  labels:
    desc: Flip its labels at each of Table 1's four rates, and at `noise`. Equal rates are one stage.
    matrix:
      data: ${profile.datasets}
      noise:
        - ${rates[0]}
        - ${rates[1]}
        - ${rates[2]}
        - ${rates[3]}
        - ${noise}
    cmd: python -m stages.labels ${item.data} ${item.noise}
    deps:
      - data/fingerprints/stages.labels
      - data/${profile.name}/classification/${item.data}/features
    params:
      - seed
      - datasets
      - profile.repeats
    outs:
      - data/${profile.name}/classification/${item.data}/${item.noise}/labels/labels.npz

  # ---- The baselines

  train:
    desc: Train a baseline, such as ERM or JTT, in every repeat and at every setting of its grid.
    matrix:
      data: ${profile.datasets}
      noise:
        - ${rates[0]}
        - ${rates[1]}
        - ${rates[2]}
        - ${rates[3]}
        - ${noise}
      method: ${profile.methods.baselines}
    cmd: python -m stages.train ${item.data} ${item.noise} ${item.method}
    deps:
      - data/fingerprints/stages.train
      - data/fingerprints/endebias.methods.${item.method}
      - data/${profile.name}/classification/${item.data}/features
      - data/${profile.name}/classification/${item.data}/${item.noise}/labels
    params:
      - seed
      - profile.training
      - profile.${item.method}
    outs:
      - data/${profile.name}/classification/${item.data}/${item.noise}/${item.method}/run

  # ---- END: identify, select, debias

  identify:
    desc: Sample a Bayesian network with SGLD, under a loss that ignores flipped labels.
    matrix:
      data: ${profile.datasets}
      noise:
        - ${rates[0]}
        - ${rates[1]}
        - ${rates[2]}
        - ${rates[3]}
        - ${noise}
      method: ${profile.methods.end}
    cmd: python -m stages.identify ${item.data} ${item.noise} ${item.method}
    deps:
      - data/fingerprints/stages.identify
      - data/${profile.name}/classification/${item.data}/features
      - data/${profile.name}/classification/${item.data}/${item.noise}/labels
    params:
      - seed
      - profile.training
      - profile.identifier
    outs:
      - data/${profile.name}/classification/${item.data}/${item.noise}/end/identify/snapshots

  select:
    desc: Take the rows that it is least sure of as the spurious-cue-free (SCF) set.
    matrix:
      data: ${profile.datasets}
      noise:
        - ${rates[0]}
        - ${rates[1]}
        - ${rates[2]}
        - ${rates[3]}
        - ${noise}
      method: ${profile.methods.end}
    cmd: python -m stages.select_scf ${item.data} ${item.noise} ${item.method}
    deps:
      - data/fingerprints/stages.select_scf
      - data/${profile.name}/classification/${item.data}/${item.noise}/end/identify
    params:
      - profile.tau
    outs:
      - data/${profile.name}/classification/${item.data}/${item.noise}/end/select/sets

  debias:
    desc: Train the final model on the training set plus copies of the SCF set.
    matrix:
      data: ${profile.datasets}
      noise:
        - ${rates[0]}
        - ${rates[1]}
        - ${rates[2]}
        - ${rates[3]}
        - ${noise}
      method: ${profile.methods.end}
    cmd: python -m stages.debias ${item.data} ${item.noise} ${item.method}
    deps:
      - data/fingerprints/stages.debias
      - data/${profile.name}/classification/${item.data}/features
      - data/${profile.name}/classification/${item.data}/${item.noise}/labels
      - data/${profile.name}/classification/${item.data}/${item.noise}/end/select
    params:
      - seed
      - profile.training
      - profile.end
    outs:
      - data/${profile.name}/classification/${item.data}/${item.noise}/end/run

  ablation:
    desc: Run those three steps without MAE, the regulariser or both, for Table 3.
    matrix:
      data: ${profile.datasets}
      noise:
        - ${noise}
      method: ${profile.methods.ablations}
    cmd: python -m stages.end ${item.data} ${item.noise} ${item.method}
    deps:
      - data/fingerprints/stages.end
      - data/${profile.name}/classification/${item.data}/features
      - data/${profile.name}/classification/${item.data}/${item.noise}/labels
    params:
      - seed
      - profile.training
      - profile.identifier
      - profile.tau
      - profile.end
    outs:
      - data/${profile.name}/classification/${item.data}/${item.noise}/${item.method}

  # ---- The results
  # They are kept in git, and persist so that one profile does not delete another's.
  # A profile with no `reports` skips these stages.

  evaluate:
    desc: Choose each run's setting and epoch on validation rows. Only then read the test labels.
    matrix:
      of: ${profile.reports}
    cmd: python -m stages.evaluate
    deps:
      - data/fingerprints/stages.evaluate
      - data/${profile.name}/classification
      # provenance.json also vouches for the steps that train nothing.
      - data/fingerprints/endebias.datasets
      - data/fingerprints/stages.features
      - data/fingerprints/stages.labels
      - data/fingerprints/stages.select_scf
    params:
      - noise
      - seed
      - rates
      - profile.datasets
      - profile.methods
      - profile.harder
      - profile.inferred_rules
    outs:
      - data/${profile.name}/evaluation
      - metrics/${profile.name}/runs.csv: {cache: false, persist: true}
      - metrics/${profile.name}/datasets.json: {cache: false, persist: true}
      - metrics/${profile.name}/provenance.json: {cache: false, persist: true}

  report:
    desc: Write Tables 1 and 3, the leaderboard and their figures, from runs.csv alone.
    matrix:
      of: ${profile.reports}
    cmd: python -m stages.report
    deps:
      - data/fingerprints/stages.report
      - metrics/${profile.name}/runs.csv
      - metrics/${profile.name}/datasets.json
      - published/end_table1.csv
      - published/end_table3.csv
    params:
      - noise
      - profile.datasets
    outs:
      - metrics/${profile.name}/end_table1.csv: {cache: false, persist: true}
      - metrics/${profile.name}/end_table1.md: {cache: false, persist: true}
      - metrics/${profile.name}/end_table1.tex: {cache: false, persist: true}
      - metrics/${profile.name}/end_table3.csv: {cache: false, persist: true}
      - metrics/${profile.name}/end_table3.md: {cache: false, persist: true}
      - metrics/${profile.name}/end_table3.tex: {cache: false, persist: true}
      - metrics/${profile.name}/gaps_to_erm.md: {cache: false, persist: true}
      - metrics/${profile.name}/leaderboard.md: {cache: false, persist: true}
      - plots/${profile.name}/worst_group_accuracy.csv: {cache: false, persist: true}
      - plots/${profile.name}/worst_group_accuracy.pdf: {cache: false, persist: true}
      - plots/${profile.name}/worst_group_accuracy.png: {cache: false, persist: true}
      - plots/${profile.name}/chosen_sets.pdf: {cache: false, persist: true}
      - plots/${profile.name}/chosen_sets.png: {cache: false, persist: true}
      - plots/${profile.name}/leaderboard.pdf: {cache: false, persist: true}
      - plots/${profile.name}/leaderboard.png: {cache: false, persist: true}
    metrics:
      - metrics/${profile.name}/summary.json: {cache: false, persist: true}

  figures:
    desc: Show what the identifier found, as in Figures 4, 7 and 8.
    matrix:
      of: ${profile.reports}
    cmd: python -m stages.figures
    deps:
      - data/fingerprints/stages.figures
      - data/${profile.name}/classification
    params:
      - noise
      - profile.datasets
      - profile.methods
    outs:
      - data/${profile.name}/galleries
      - plots/${profile.name}/identifier: {cache: false, persist: true}

  # ---- The other studies
  #   stages/regression    END's Table 2
  #   stages/toys          END's 2-D experiment and theorems
  #   stages/mechanism     what END's identifier finds as its settings change
  #   stages/rehearsal     whether `paper`'s identifiers learn; only `make rehearsal` runs it
  #   stages/leaderboard   our method and harder scenarios, which `evaluate` takes in
  #   stages/input_noise   the paper on noisy inputs
  #   stages/benchmark     our method and its peers on real data

  page:
    desc: Show all their results on one page, which makes DVC run them. Name any that is out of date.
    cmd: python -m stages.page
    deps:
      - data/fingerprints/stages.page
      - metrics/${profile.name}
      - metrics/input_noise
      - metrics/theory.csv
      - plots/${profile.name}
    outs:
      - metrics/${profile.name}.md: {cache: false, persist: true}

metrics:
  - metrics/quick/summary.json
  - metrics/published/summary.json
  - metrics/cpu/summary.json
  - metrics/tuned/summary.json
  - metrics/real/benchmark/summary.json

plots:
  - plots/quick/worst_group_accuracy.csv:
      template: plots/by_method.json
      x: noise
      y: worst_group_accuracy
  - plots/published/worst_group_accuracy.csv:
      template: plots/by_method.json
      x: noise
      y: worst_group_accuracy
  - plots/quick/chosen_sets.png
  - plots/quick/leaderboard.png
