# `&name` marks a part and `*name` reuses it. A stage writes inside a folder named after it, and
# later stages depend on that folder. A test checks that deps cover each script's imports.
stages:
  check_params:
    cmd: python -m stages.check_params
    deps: [stages/check_params.py, stages/common, src/endebias, data/own]
    params: [params.yaml: ]
    outs: [data/check_params/own.txt: {cache: false}]

  # END's Table 1: each scenario at each noise rate, under each method.
  download:
    matrix: {data: "${profile.datasets}"}
    cmd: python -m stages.download ${item.data}
    deps: [stages/download.py, stages/source.py, stages/common, src/endebias/core, src/endebias/study/common,
      src/endebias/datasets, src/endebias/inputs, src/endebias/training/devices.py, data/check_params]
    params: [sources, datasets]
    outs: ["data/${profile.name}/classification/${item.data}/download/source.txt"]

  features:
    matrix: {data: "${profile.datasets}"}
    cmd: python -m stages.features ${item.data}
    deps: [stages/features.py, stages/source.py, stages/common, src/endebias/core, src/endebias/study/common,
      src/endebias/datasets, src/endebias/inputs, src/endebias/training/devices.py,
      "data/${profile.name}/classification/${item.data}/download"]
    params: [profile.backbone, profile.full_networks]
    outs: &prepared ["data/${profile.name}/classification/${item.data}/features/prepared"]

  labels: &labels
    matrix: &cells
      data: ${profile.datasets}
      noise: ["${rates[0]}", "${rates[1]}", "${rates[2]}", "${rates[3]}", "${noise}"]
    cmd: python -m stages.labels ${item.data} ${item.noise}
    deps: [stages/labels.py, stages/common, src/endebias/core, src/endebias/study/common,
      src/endebias/study/corruptions.py, &features "data/${profile.name}/classification/${item.data}/features"]
    params: [seed, profile.repeats, datasets]
    outs: ["data/${profile.name}/classification/${item.data}/${item.noise}/labels/labels.npz"]

  train: &train
    matrix: {<<: *cells, method: "${profile.methods.baselines}"}
    cmd: python -m stages.train ${item.data} ${item.noise} ${item.method}
    deps: [stages/train.py, stages/common, src/endebias/core, src/endebias/study/common, src/endebias/study/runs,
      src/endebias/training, src/endebias/inputs/backbones.py, src/endebias/inputs/scaling.py,
      "src/endebias/methods/${item.method}.py", *features,
      &noisy "data/${profile.name}/classification/${item.data}/${item.noise}/labels"]
    params: [seed, profile.training, "profile.${item.method}"]
    outs: &run ["data/${profile.name}/classification/${item.data}/${item.noise}/${item.method}/run"]

  identify:
    matrix: &end_cells {<<: *cells, method: "${profile.methods.end}"}
    cmd: python -m stages.identify ${item.data} ${item.noise} ${item.method}
    deps: [stages/identify.py, stages/common, src/endebias/core, src/endebias/study/common, src/endebias/study/runs,
      src/endebias/training, src/endebias/inputs/backbones.py, src/endebias/end, *features, *noisy]
    params: [seed, profile.training, profile.identifier]
    outs: ["data/${profile.name}/classification/${item.data}/${item.noise}/end/identify/snapshots"]

  select:
    matrix: *end_cells
    cmd: python -m stages.select_scf ${item.data} ${item.noise} ${item.method}
    deps: [stages/select_scf.py, stages/common, src/endebias/core, src/endebias/study/common, src/endebias/end/scf.py,
      "data/${profile.name}/classification/${item.data}/${item.noise}/end/identify"]
    params: [profile.tau]
    outs: ["data/${profile.name}/classification/${item.data}/${item.noise}/end/select/sets"]

  debias:
    matrix: *end_cells
    cmd: python -m stages.debias ${item.data} ${item.noise} ${item.method}
    deps: [stages/debias.py, stages/common, src/endebias/core, src/endebias/study/common, src/endebias/study/runs,
      src/endebias/training, src/endebias/inputs/backbones.py, src/endebias/end, *features, *noisy,
      "data/${profile.name}/classification/${item.data}/${item.noise}/end/select"]
    params: [seed, profile.training, profile.end]
    outs: *run

  # END's Table 3, at `noise`. Its JTT and END rows are Table 1's.
  ablation: &whole_end
    matrix: {data: "${profile.datasets}", noise: ["${noise}"], method: "${profile.methods.ablations}"}
    cmd: python -m stages.end ${item.data} ${item.noise} ${item.method}
    deps: [stages/end.py, stages/identify.py, stages/select_scf.py, stages/debias.py, src/endebias/end, stages/common,
      src/endebias/core, src/endebias/study/common, src/endebias/study/runs, src/endebias/training,
      src/endebias/inputs/backbones.py, *features, *noisy]
    params: [seed, profile.training, profile.identifier, profile.tau, profile.end]
    outs: ["data/${profile.name}/classification/${item.data}/${item.noise}/${item.method}"]

  # The leaderboard adds our method, a selection rule built on it, and harder scenarios at fewer rates.
  robust: &robust
    <<: *train
    matrix: {<<: *cells, method: "${profile.methods.robust}"}
    deps: [stages/train.py, stages/common, src/endebias/core, src/endebias/study/common, src/endebias/study/runs,
      src/endebias/training, src/endebias/inputs, src/endebias/robust, src/endebias/methods/robust.py,
      src/endebias/methods/robust_given_attribute.py, *features, *noisy]

  infer: &infer
    matrix: {<<: *cells, rule: "${profile.inferred_rules}"}
    cmd: python -m stages.infer_groups ${item.data} ${item.noise}
    deps: [stages/infer_groups.py, stages/common, src/endebias/core, src/endebias/study/common,
      src/endebias/training/devices.py, src/endebias/inputs, src/endebias/robust, *features, *noisy]
    params: [seed]
    outs: ["data/${profile.name}/classification/${item.data}/${item.noise}/inferred.npz"]

  harder_features: &any_features
    matrix: {data: "${profile.harder.datasets}"}
    cmd: python -m stages.features ${item.data}
    deps: [stages/features.py, stages/real_features.py, stages/source.py, stages/common, src/endebias/core,
      src/endebias/study/common, src/endebias/datasets, src/endebias/inputs, src/endebias/training/devices.py,
      data/check_params]
    params: [sources, datasets, profile.backbone, profile.full_networks]
    outs: *prepared
  harder_labels: {<<: *labels, matrix: &harder {data: "${profile.harder.datasets}", noise: "${profile.harder.rates}"}}
  harder_train: {<<: *train, matrix: {<<: *harder, method: "${profile.methods.baselines}"}}
  harder_end: {<<: *whole_end, matrix: {<<: *harder, method: "${profile.methods.end}"}}
  harder_robust: {<<: *robust, matrix: {<<: *harder, method: "${profile.methods.robust}"}}
  harder_infer: {<<: *infer, matrix: {<<: *harder, rule: "${profile.inferred_rules}"}}

  # Only now are test labels read. Results in git persist, or switching profile would delete them.
  evaluate:
    matrix: &papers {of: "${profile.reports}"}  # The profile `real` has none.
    cmd: python -m stages.evaluate
    deps: [stages/evaluate.py, stages/grid.py, stages/provenance.py, stages/common, src/endebias/core,
      src/endebias/study/common, src/endebias/study/evaluation, "data/${profile.name}/classification"]
    params: [noise, seed, rates, profile.datasets, profile.methods, profile.harder, profile.inferred_rules]
    outs: ["data/${profile.name}/evaluation", "metrics/${profile.name}/runs.csv": &in_git {cache: false, persist: true},
      "metrics/${profile.name}/datasets.json": *in_git, "metrics/${profile.name}/provenance.json": *in_git]

  report:
    matrix: *papers
    cmd: python -m stages.report
    deps: [stages/report.py, stages/common, src/endebias/core, src/endebias/study/common, src/endebias/study/reporting,
      published, "metrics/${profile.name}/runs.csv", "metrics/${profile.name}/datasets.json"]
    params: [noise, profile.datasets]
    outs: ["metrics/${profile.name}/end_table1.csv": *in_git, "metrics/${profile.name}/end_table1.md": *in_git,
      "metrics/${profile.name}/end_table1.tex": *in_git, "metrics/${profile.name}/end_table3.csv": *in_git,
      "metrics/${profile.name}/end_table3.md": *in_git, "metrics/${profile.name}/end_table3.tex": *in_git,
      "metrics/${profile.name}/leaderboard.csv": *in_git, "metrics/${profile.name}/leaderboard.md": *in_git,
      "metrics/${profile.name}/leaderboard.tex": *in_git, "plots/${profile.name}/worst_group_accuracy.csv": *in_git,
      "plots/${profile.name}/worst_group_accuracy.pdf": *in_git, "plots/${profile.name}/worst_group_accuracy.png": *in_git,
      "plots/${profile.name}/chosen_sets.pdf": *in_git, "plots/${profile.name}/chosen_sets.png": *in_git,
      "plots/${profile.name}/leaderboard.pdf": *in_git, "plots/${profile.name}/leaderboard.png": *in_git]
    metrics:
      - metrics/${profile.name}/summary.json: *in_git

  figures:
    matrix: *papers
    cmd: python -m stages.figures
    deps: [stages/figures.py, stages/grid.py, stages/source.py, stages/common, src/endebias/core,
      src/endebias/study/common, src/endebias/study/evaluation, src/endebias/study/reporting, src/endebias/end/scf.py,
      src/endebias/datasets, src/endebias/inputs, src/endebias/training/devices.py,
      "data/${profile.name}/classification"]
    params: [noise, profile.datasets, profile.methods]
    outs: ["data/${profile.name}/galleries", "plots/${profile.name}/identifier": *in_git]

  # What the identifier finds, as its depth, temperature and λ change.
  mechanism:
    matrix: {case: "${profile.mechanism.cases}"}
    cmd: python -m stages.mechanism ${item.case.name}
    deps: [stages/mechanism.py, stages/labels.py, stages/common, src/endebias/core, src/endebias/study,
      src/endebias/training, src/endebias/inputs/backbones.py, src/endebias/end,
      "data/${profile.name}/classification/${item.case.data}/features"]
    params: [seed, profile.training, profile.identifier, profile.mechanism.cases]
    outs: ["data/${profile.name}/mechanism/${item.case.name}.csv"]

  mechanism_report:
    matrix: {of: "${profile.mechanism.reports}"}
    cmd: python -m stages.mechanism_report
    deps: [stages/mechanism_report.py, stages/common, src/endebias/core, src/endebias/study/reporting,
      "data/${profile.name}/mechanism"]
    params: [profile.mechanism.cases]
    outs: ["metrics/${profile.name}/mechanism": *in_git, "plots/${profile.name}/mechanism": *in_git]

  # END's Table 2: a quantity, with folds in the place of noise rates.
  regress_prepare:
    matrix: &regressions {data: "${profile.regression.datasets}"}
    cmd: python -m stages.regress_prepare ${item.data}
    deps: [stages/regress_prepare.py, stages/features.py, stages/labels.py, stages/source.py, stages/common,
      src/endebias/core, src/endebias/study/common, src/endebias/study/corruptions.py, src/endebias/datasets,
      src/endebias/inputs, src/endebias/training/devices.py, data/check_params]
    params: [seed, sources, datasets, profile.backbone, profile.full_networks, profile.regression.repeats,
      profile.regression.noise]
    outs:
      - data/${profile.name}/regression/${item.data}/features/prepared
      - data/${profile.name}/regression/${item.data}/folds/labels/labels.npz

  regress_train:
    matrix: {<<: *regressions, method: "${profile.regression.methods.baselines}"}
    cmd: python -m stages.train ${item.data} folds ${item.method}
    deps: [stages/train.py, stages/common, src/endebias/core, src/endebias/study/common, src/endebias/study/runs,
      src/endebias/training, src/endebias/inputs/backbones.py, src/endebias/inputs/scaling.py,
      "src/endebias/methods/${item.method}.py", &inputs "data/${profile.name}/regression/${item.data}/features",
      &folds "data/${profile.name}/regression/${item.data}/folds/labels"]
    params: [seed, profile.regression.training, "profile.regression.${item.method}"]
    outs: &by_fold ["data/${profile.name}/regression/${item.data}/folds/${item.method}"]

  regress_end:
    matrix: {<<: *regressions, method: "${profile.regression.methods.end}"}
    cmd: python -m stages.end ${item.data} folds ${item.method}
    deps: [stages/end.py, stages/identify.py, stages/select_scf.py, stages/debias.py, src/endebias/end, stages/common,
      src/endebias/core, src/endebias/study/common, src/endebias/study/runs, src/endebias/training,
      src/endebias/inputs/backbones.py, *inputs, *folds]
    params: [seed, profile.regression.training, profile.regression.identifier, profile.regression.tau,
      profile.regression.end]
    outs: *by_fold

  regress_report:
    matrix: *papers
    cmd: python -m stages.regress_report
    deps: [stages/regress_report.py, stages/provenance.py, stages/common, src/endebias/core, src/endebias/study/common,
      src/endebias/study/evaluation, src/endebias/study/reporting, published, "data/${profile.name}/regression"]
    params: [seed, profile.regression]
    outs: ["metrics/${profile.name}/regression.csv": *in_git, "metrics/${profile.name}/regression_provenance.json": *in_git,
      "metrics/${profile.name}/end_table2.csv": *in_git, "metrics/${profile.name}/end_table2.md": *in_git,
      "metrics/${profile.name}/end_table2.tex": *in_git]

  # END on synthetic data: Figures 2, 3 and 6, and the theorems.
  two_d:
    matrix: {setting: "${profile.two_d}"}
    cmd: python -m stages.two_d ${item.setting}
    deps: [stages/two_d.py, stages/common, src/endebias/core, src/endebias/study/common, src/endebias/study/runs,
      src/endebias/training, src/endebias/inputs/backbones.py, src/endebias/end, src/endebias/study/corruptions.py,
      src/endebias/study/toys/plane.py, src/endebias/study/toys/settings.py]
    params: [seed, "two_d.${item.setting}"]
    outs: ["data/${profile.name}/two_d/${item.setting}"]

  two_d_report:
    matrix: *papers
    cmd: python -m stages.two_d_report
    deps: [stages/two_d_report.py, stages/common, src/endebias/core, src/endebias/end/scf.py,
      src/endebias/study/reporting, src/endebias/study/toys, "data/${profile.name}/two_d"]
    params: [profile.two_d]
    outs: ["metrics/${profile.name}/two_d.csv": *in_git, "plots/${profile.name}/two_d": *in_git]

  theory:
    cmd: python -m stages.theory
    deps: [stages/theory.py, stages/common, src/endebias/core, src/endebias/end/scf.py, src/endebias/study/reporting,
      src/endebias/study/toys]
    params: [seed, theory]
    outs: [metrics/theory.csv: &plain {cache: false}, plots/theory.pdf: *plain, plots/theory.png: *plain]

  # The paper on noisy inputs. Its simulations are the same in every profile.
  input_simulate:
    matrix: {part: [paper, comparison]}
    cmd: python -m stages.input_simulate ${item.part}
    deps: [stages/input_simulate.py, stages/common, src/endebias/core, src/endebias/input_noise,
      src/endebias/study/input_noise]
    params: [seed, input_noise.design, "input_noise.${item.part}"]
    outs: ["data/input_noise/${item.part}.csv"]

  input_report:
    cmd: python -m stages.input_report
    deps: [stages/input_report.py, stages/common, src/endebias/core, src/endebias/input_noise,
      src/endebias/study/input_noise, src/endebias/study/reporting, published, data/input_noise]
    params: [seed, input_noise]
    outs: [metrics/input_noise/results.csv: *plain, metrics/input_noise/tables: *plain, plots/input_noise: *plain]
    metrics: [metrics/input_noise/summary.json: *plain]

  input_framingham:
    cmd: python -m stages.input_framingham
    deps: [stages/input_framingham.py, stages/common, src/endebias/core, src/endebias/input_noise, src/endebias/inputs,
      src/endebias/datasets/_columns.py, src/endebias/study/input_noise, src/endebias/study/reporting]
    params: [seed, sources.framingham]
    outs: [metrics/input_noise/framingham: *in_git]

  input_table1:
    matrix: *papers
    cmd: python -m stages.input_images
    deps: [stages/input_images.py, stages/common, src/endebias/core, src/endebias/study/common,
      src/endebias/study/runs, src/endebias/training, src/endebias/input_noise, src/endebias/inputs,
      src/endebias/datasets/_columns.py, src/endebias/study/input_noise, src/endebias/study/reporting, published]
    params: [seed, profile.input_images, sources.chexpert, sources.pneumonia]
    outs: ["metrics/${profile.name}/input_noise_table1.csv": *in_git, "metrics/${profile.name}/input_noise_table1.md": *in_git,
      "metrics/${profile.name}/input_noise_table1.tex": *in_git]

  # The real-world benchmark.
  real_features:
    {<<: *any_features, matrix: &real {data: "${profile.real.datasets}"}, cmd: "python -m stages.real_features ${item.data}"}
  real_peers: &contest
    matrix: {<<: *real, team: [peers]}
    cmd: python -m stages.real_contest ${item.data} ${item.team}
    deps: [stages/real_contest.py, stages/common, src/endebias/core, src/endebias/study/common,
      src/endebias/study/corruptions.py, src/endebias/study/real, *features]
    params: [seed, profile.real]
    outs: ["data/${profile.name}/classification/${item.data}/${item.team}"]
  real_robust:
    <<: *contest
    matrix: {<<: *real, team: [ours]}
    deps: [stages/real_contest.py, stages/common, src/endebias/core, src/endebias/study/common,
      src/endebias/study/corruptions.py, src/endebias/study/real, src/endebias/robust, src/endebias/review,
      src/endebias/inputs, src/endebias/training/devices.py, *features]
  real_report:
    matrix: {of: "${profile.real.reports}"}
    cmd: python -m stages.real_report
    deps: [stages/real_report.py, stages/provenance.py, stages/common, src/endebias/core, src/endebias/study,
      "data/${profile.name}/classification"]
    params: [seed, profile.real]
    outs: ["metrics/${profile.name}/benchmark": *in_git, "plots/${profile.name}/benchmark": *in_git]

metrics: [metrics/quick/summary.json, metrics/cpu/summary.json, metrics/tuned/summary.json, metrics/real/benchmark/summary.json]

plots:
  - plots/quick/worst_group_accuracy.csv: &by_method {template: plots/by_method.json, x: noise, y: worst_group_accuracy}
  - plots/cpu/worst_group_accuracy.csv: *by_method
  - plots/quick/chosen_sets.png
  - plots/quick/leaderboard.png
