# Stages that differ only in their cells share one definition, through YAML anchors.
# tests/pipeline/test_declarations.py checks that deps cover each script's imports.
stages:
  check_params:
    cmd: python -m stages.check_params
    deps: [stages/check_params.py, stages/common, src/endebias]
    params: [params.yaml: ]
    outs: [data/params.checked]

  # END's Table 1
  download: &download
    matrix: &datasets
      data: ${profile.datasets}
    cmd: python -m stages.download ${item.data}
    deps: &download_deps
      - stages/download.py
      - stages/source.py
      - stages/common
      - src/endebias/core
      - src/endebias/datasets
      - src/endebias/images
      - src/endebias/userdata
      - data/own
      - data/params.checked
    params: [sources, "datasets.${item.data}"]
    outs: ["data/${profile.name}/classification/${item.data}/source.sha256"]

  features: &features
    matrix: *datasets
    cmd: python -m stages.features ${item.data}
    deps:
      - stages/features.py
      - stages/source.py
      - stages/common
      - src/endebias/core
      - src/endebias/datasets
      - src/endebias/images
      - src/endebias/userdata
      - src/endebias/training/devices.py
      - data/${profile.name}/classification/${item.data}/source.sha256
    params: [profile.backbone, profile.full_networks, "datasets.${item.data}"]
    outs: ["data/${profile.name}/classification/${item.data}/prepared"]

  labels: &labels
    matrix: &cells
      data: ${profile.datasets}
      noise: ["${rates[0]}", "${rates[1]}", "${rates[2]}", "${rates[3]}", "${noise}"]
    cmd: python -m stages.noise ${item.data} ${item.noise}
    deps:
      - stages/noise.py
      - stages/common
      - src/endebias/core
      - data/${profile.name}/classification/${item.data}/prepared
    params: [seed, profile.repeats, "datasets.${item.data}"]
    outs: ["data/${profile.name}/classification/${item.data}/${item.noise}/labels.npz"]

  train: &train
    matrix: {<<: *cells, method: "${profile.methods.baselines}"}
    cmd: python -m stages.train ${item.data} ${item.noise} ${item.method}
    deps:
      - stages/train.py
      - stages/common
      - src/endebias/core
      - src/endebias/training
      - src/endebias/images/backbones.py
      - src/endebias/methods/${item.method}.py
      - data/${profile.name}/classification/${item.data}/prepared
      - data/${profile.name}/classification/${item.data}/${item.noise}/labels.npz
    params: [seed, profile.training, "profile.${item.method}"]
    outs: &run ["data/${profile.name}/classification/${item.data}/${item.noise}/${item.method}/run"]

  identify: &identify
    matrix: &end_cells {<<: *cells, method: "${profile.methods.end}"}
    cmd: python -m stages.identify ${item.data} ${item.noise} ${item.method}
    deps:
      - stages/identify.py
      - stages/common
      - src/endebias/core
      - src/endebias/training
      - src/endebias/images/backbones.py
      - src/endebias/methods/end.py
      - data/${profile.name}/classification/${item.data}/prepared
      - data/${profile.name}/classification/${item.data}/${item.noise}/labels.npz
    params: [seed, profile.training, profile.identifier]
    outs: ["data/${profile.name}/classification/${item.data}/${item.noise}/${item.method}/identifier"]

  select: &select
    matrix: *end_cells
    cmd: python -m stages.select_scf ${item.data} ${item.noise} ${item.method}
    deps:
      - stages/select_scf.py
      - stages/common
      - src/endebias/core
      - data/${profile.name}/classification/${item.data}/${item.noise}/${item.method}/identifier
    params: [profile.tau]
    outs: ["data/${profile.name}/classification/${item.data}/${item.noise}/${item.method}/scf"]

  debias: &debias
    matrix: *end_cells
    cmd: python -m stages.debias ${item.data} ${item.noise} ${item.method}
    deps:
      - stages/debias.py
      - stages/common
      - src/endebias/core
      - src/endebias/training
      - src/endebias/images/backbones.py
      - src/endebias/methods/end.py
      - data/${profile.name}/classification/${item.data}/prepared
      - data/${profile.name}/classification/${item.data}/${item.noise}/labels.npz
      - data/${profile.name}/classification/${item.data}/${item.noise}/${item.method}/scf
    params: [seed, profile.training, profile.end]
    outs: *run

  # END's Table 3. Its JTT and END rows are Table 1's.
  ablation_identify:
    <<: *identify
    matrix: &ablations
      data: ${profile.datasets}
      noise: ["${noise}"]
      method: ${profile.methods.ablations}
  ablation_select: {<<: *select, matrix: *ablations}
  ablation_debias: {<<: *debias, matrix: *ablations}

  # The leaderboard
  robust: &robust
    <<: *train
    matrix: {<<: *cells, method: "${profile.methods.robust}"}
    deps:
      - stages/train.py
      - stages/common
      - src/endebias/core
      - src/endebias/training
      - src/endebias/images/backbones.py
      - src/endebias/robust
      - src/endebias/methods/robust.py
      - src/endebias/methods/robust_given_attribute.py
      - data/${profile.name}/classification/${item.data}/prepared
      - data/${profile.name}/classification/${item.data}/${item.noise}/labels.npz

  infer: &infer
    matrix: {<<: *cells, rule: "${profile.inferred_rules}"}
    cmd: python -m stages.infer_groups ${item.data} ${item.noise}
    deps:
      - stages/infer_groups.py
      - stages/common
      - src/endebias/core
      - src/endebias/robust
      - data/${profile.name}/classification/${item.data}/prepared
      - data/${profile.name}/classification/${item.data}/${item.noise}/labels.npz
    params: [seed]
    outs: ["data/${profile.name}/classification/${item.data}/${item.noise}/inferred.npz"]

  harder_download:
    <<: *download
    matrix: &harder_datasets
      data: ${profile.harder.datasets}
  harder_features: {<<: *features, matrix: *harder_datasets}
  harder_labels:
    <<: *labels
    matrix: &harder
      data: ${profile.harder.datasets}
      noise: ${profile.harder.rates}
  harder_train: {<<: *train, matrix: {<<: *harder, method: "${profile.methods.baselines}"}}
  harder_identify: {<<: *identify, matrix: &harder_end {<<: *harder, method: "${profile.methods.end}"}}
  harder_select: {<<: *select, matrix: *harder_end}
  harder_debias: {<<: *debias, matrix: *harder_end}
  harder_robust: {<<: *robust, matrix: {<<: *harder, method: "${profile.methods.robust}"}}
  harder_infer: {<<: *infer, matrix: {<<: *harder, rule: "${profile.inferred_rules}"}}

  # Results in git are `persist`, or switching profile would delete the other one's.
  evaluate:
    cmd: python -m stages.evaluate
    deps:
      - stages/evaluate.py
      - stages/grid.py
      - stages/provenance.py
      - stages/common
      - src/endebias/core
      - src/endebias/evaluation
      - src/endebias/reporting/tables.py
      - data/${profile.name}/classification
    params: [noise, seed, rates, profile.datasets, profile.methods, profile.harder, profile.inferred_rules]
    outs:
      - data/${profile.name}/evaluation
      - metrics/${profile.name}/runs.csv: &in_git {cache: false, persist: true}
      - metrics/${profile.name}/datasets.json: *in_git
      - metrics/${profile.name}/provenance.json: *in_git

  report:
    cmd: python -m stages.report
    deps:
      - stages/report.py
      - stages/common
      - src/endebias/core
      - src/endebias/evaluation
      - src/endebias/reporting
      - published
      - metrics/${profile.name}/runs.csv
      - metrics/${profile.name}/datasets.json
    params: [noise, profile.datasets]
    outs:
      - metrics/${profile.name}/end_table1.csv: *in_git
      - metrics/${profile.name}/end_table1.md: *in_git
      - metrics/${profile.name}/end_table1.tex: *in_git
      - metrics/${profile.name}/end_table3.csv: *in_git
      - metrics/${profile.name}/end_table3.md: *in_git
      - metrics/${profile.name}/end_table3.tex: *in_git
      - metrics/${profile.name}/leaderboard.csv: *in_git
      - metrics/${profile.name}/leaderboard.md: *in_git
      - metrics/${profile.name}/leaderboard.tex: *in_git
      - plots/${profile.name}/worst_group_accuracy.csv: *in_git
      - plots/${profile.name}/worst_group_accuracy.pdf: *in_git
      - plots/${profile.name}/worst_group_accuracy.png: *in_git
      - plots/${profile.name}/chosen_sets.pdf: *in_git
      - plots/${profile.name}/chosen_sets.png: *in_git
      - plots/${profile.name}/leaderboard.pdf: *in_git
      - plots/${profile.name}/leaderboard.png: *in_git
    metrics:
      - metrics/${profile.name}/summary.json: *in_git

  figures:
    cmd: python -m stages.figures
    deps:
      - stages/figures.py
      - stages/grid.py
      - stages/source.py
      - stages/common
      - src/endebias/core
      - src/endebias/datasets
      - src/endebias/images
      - src/endebias/userdata
      - src/endebias/evaluation
      - src/endebias/reporting
      - data/${profile.name}/classification
    params: [noise, profile.datasets, profile.methods]
    outs:
      - data/${profile.name}/galleries
      - plots/${profile.name}/identifier: *in_git

  # END's Table 2: the same scripts, with folds in the place of a noise rate.
  regress_download:
    <<: *download
    matrix: &regressions
      data: ${profile.regression.datasets}
    outs: ["data/${profile.name}/regression/${item.data}/source.sha256"]

  regress_features:
    <<: *features
    matrix: *regressions
    deps:
      - stages/features.py
      - stages/source.py
      - stages/common
      - src/endebias/core
      - src/endebias/datasets
      - src/endebias/images
      - src/endebias/userdata
      - src/endebias/training/devices.py
      - data/${profile.name}/regression/${item.data}/source.sha256
    outs: ["data/${profile.name}/regression/${item.data}/prepared"]

  regress_folds:
    matrix: *regressions
    cmd: python -m stages.noise ${item.data}
    deps:
      - stages/noise.py
      - stages/common
      - src/endebias/core
      - data/${profile.name}/regression/${item.data}/prepared
    params: [profile.regression.repeats]
    outs: ["data/${profile.name}/regression/${item.data}/folds/labels.npz"]

  regress_train:
    matrix: {<<: *regressions, method: "${profile.regression.methods.baselines}"}
    cmd: python -m stages.train ${item.data} folds ${item.method}
    deps:
      - stages/train.py
      - stages/common
      - src/endebias/core
      - src/endebias/training
      - src/endebias/images/backbones.py
      - src/endebias/methods/${item.method}.py
      - data/${profile.name}/regression/${item.data}/prepared
      - data/${profile.name}/regression/${item.data}/folds/labels.npz
    params: [seed, profile.regression.training, "profile.regression.${item.method}"]
    outs: &regress_run ["data/${profile.name}/regression/${item.data}/folds/${item.method}/run"]

  regress_identify:
    matrix: &regress_end {<<: *regressions, method: "${profile.regression.methods.end}"}
    cmd: python -m stages.identify ${item.data} folds ${item.method}
    deps:
      - stages/identify.py
      - stages/common
      - src/endebias/core
      - src/endebias/training
      - src/endebias/images/backbones.py
      - src/endebias/methods/end.py
      - data/${profile.name}/regression/${item.data}/prepared
      - data/${profile.name}/regression/${item.data}/folds/labels.npz
    params: [seed, profile.regression.training, profile.regression.identifier]
    outs: ["data/${profile.name}/regression/${item.data}/folds/${item.method}/identifier"]

  regress_select:
    matrix: *regress_end
    cmd: python -m stages.select_scf ${item.data} folds ${item.method}
    deps:
      - stages/select_scf.py
      - stages/common
      - src/endebias/core
      - data/${profile.name}/regression/${item.data}/folds/${item.method}/identifier
    params: [profile.regression.tau]
    outs: ["data/${profile.name}/regression/${item.data}/folds/${item.method}/scf"]

  regress_debias:
    matrix: *regress_end
    cmd: python -m stages.debias ${item.data} folds ${item.method}
    deps:
      - stages/debias.py
      - stages/common
      - src/endebias/core
      - src/endebias/training
      - src/endebias/images/backbones.py
      - src/endebias/methods/end.py
      - data/${profile.name}/regression/${item.data}/prepared
      - data/${profile.name}/regression/${item.data}/folds/labels.npz
      - data/${profile.name}/regression/${item.data}/folds/${item.method}/scf
    params: [seed, profile.regression.training, profile.regression.end]
    outs: *regress_run

  regress_report:
    cmd: python -m stages.regress_report
    deps:
      - stages/regress_report.py
      - stages/provenance.py
      - stages/common
      - src/endebias/core
      - src/endebias/evaluation
      - src/endebias/reporting
      - published
      - data/${profile.name}/regression
    params: [seed, profile.regression]
    outs:
      - metrics/${profile.name}/regression.csv: *in_git
      - metrics/${profile.name}/regression_provenance.json: *in_git
      - metrics/${profile.name}/end_table2.csv: *in_git
      - metrics/${profile.name}/end_table2.md: *in_git
      - metrics/${profile.name}/end_table2.tex: *in_git

  # END on synthetic data
  two_d:
    matrix:
      setting: ${profile.two_d}
    cmd: python -m stages.two_d ${item.setting}
    deps:
      - stages/two_d.py
      - stages/common
      - src/endebias/core
      - src/endebias/training
      - src/endebias/images/backbones.py
      - src/endebias/methods/end.py
      - src/endebias/toys/plane.py
      - src/endebias/toys/settings.py
      - data/params.checked
    params: [seed, "two_d.${item.setting}"]
    outs: ["data/${profile.name}/two_d/${item.setting}"]

  two_d_report:
    cmd: python -m stages.two_d_report
    deps:
      - stages/two_d_report.py
      - stages/common
      - src/endebias/core
      - src/endebias/reporting
      - src/endebias/toys
      - data/${profile.name}/two_d
    params: [profile.two_d]
    outs:
      - metrics/${profile.name}/two_d.csv: *in_git
      - plots/${profile.name}/two_d: *in_git

  theory:
    cmd: python -m stages.theory
    deps:
      - stages/theory.py
      - stages/common
      - src/endebias/core
      - src/endebias/reporting
      - src/endebias/toys
    params: [seed, theory]
    outs:
      - metrics/theory.csv: {cache: false}
      - plots/theory.pdf: {cache: false}
      - plots/theory.png: {cache: false}

  # The input-noise paper. Its simulations are the same in every profile.
  input_simulate:
    cmd: python -m stages.input_simulate
    deps:
      - stages/input_simulate.py
      - stages/common
      - src/endebias/core
      - src/endebias/reporting/tables.py
      - src/endebias/input_noise/linear
      - src/endebias/input_noise/synthetic
      - src/endebias/input_noise/noise.py
      - src/endebias/input_noise/scores.py
      - src/endebias/input_noise/settings.py
    params: [seed, input_noise.design, input_noise.paper]
    outs: [data/input_noise/paper.csv]

  input_compare:
    cmd: python -m stages.input_compare
    deps:
      - stages/input_compare.py
      - stages/common
      - src/endebias/core
      - src/endebias/reporting/tables.py
      - src/endebias/input_noise/linear
      - src/endebias/input_noise/synthetic
      - src/endebias/input_noise/noise.py
      - src/endebias/input_noise/scores.py
      - src/endebias/input_noise/settings.py
    params: [seed, input_noise.design, input_noise.comparison]
    outs: [data/input_noise/corrections.csv]

  input_report:
    cmd: python -m stages.input_report
    deps:
      - stages/input_report.py
      - stages/common
      - src/endebias/core
      - src/endebias/reporting
      - src/endebias/input_noise
      - published
      - data/input_noise
    params: [seed, input_noise]
    outs:
      - metrics/input_noise/results.csv: {cache: false}
      - metrics/input_noise/tables: {cache: false}
      - plots/input_noise: {cache: false}
    metrics:
      - metrics/input_noise/summary.json: {cache: false}

  input_framingham:
    cmd: python -m stages.input_framingham
    deps:
      - stages/input_framingham.py
      - stages/common
      - src/endebias/core
      - src/endebias/reporting/tables.py
      - src/endebias/images/reading.py
      - src/endebias/input_noise/linear
      - src/endebias/datasets/_columns.py
      - src/endebias/userdata
      - src/endebias/input_noise/framingham.py
    params: [seed, sources.framingham]
    outs:
      - metrics/input_noise/framingham: *in_git

  input_images:
    cmd: python -m stages.input_images
    deps:
      - stages/input_images.py
      - stages/common
      - src/endebias/core
      - src/endebias/images
      - src/endebias/training
      - src/endebias/reporting/tables.py
      - src/endebias/input_noise/xrays
      - src/endebias/input_noise/linear/calibration.py
      - src/endebias/datasets/_columns.py
      - src/endebias/userdata
      - src/endebias/input_noise/noise.py
      - src/endebias/input_noise/scores.py
      - src/endebias/input_noise/settings.py
    params: [seed, profile.input_images, sources.chexpert, sources.pneumonia]
    outs: ["data/${profile.name}/input_images.csv"]

  input_table1:
    cmd: python -m stages.input_table1
    deps:
      - stages/input_table1.py
      - stages/common
      - src/endebias/core
      - src/endebias/reporting/tables.py
      - src/endebias/input_noise
      - published
      - data/${profile.name}/input_images.csv
    params: [profile.input_images]
    outs:
      - metrics/${profile.name}/input_noise_table1.csv: *in_git
      - metrics/${profile.name}/input_noise_table1.md: *in_git
      - metrics/${profile.name}/input_noise_table1.tex: *in_git

metrics:
  - metrics/quick/summary.json
  - metrics/cpu/summary.json

plots:
  - plots/quick/worst_group_accuracy.csv: &by_method
      template: plots/by_method.json
      x: noise
      y: worst_group_accuracy
  - plots/cpu/worst_group_accuracy.csv: *by_method
  - plots/quick/chosen_sets.png
  - plots/quick/leaderboard.png
