# Our method and its peers, on real data and in random worlds: `dvc exp run -S profile=real`.
# Answers are kept in data/answers, so a stage that reruns refits only the contestants that changed.

vars:
  - ../../params.yaml

stages:
  features:
    desc: Encode each data set, or note that it was not supplied.
    matrix:
      data: ${profile.real.datasets}
    wdir: ../..
    cmd: python -m stages.benchmark.features ${item.data}
    deps:
      - data/fingerprints/stages.benchmark.features
      - data/fingerprints/endebias.datasets
      - data/fingerprints/sources
      - data/check_params
    params:
      - sources
      - datasets
      - profile.backbone
      - profile.full_networks
      - profile.real
    outs:
      - data/${profile.name}/classification/${item.data}/features/prepared

  cases:
    desc: Run and score the contestants on every repeat of its cases.
    matrix:
      data: ${profile.real.datasets}
    wdir: ../..
    cmd: python -m stages.benchmark.contest ${item.data}
    deps:
      - data/fingerprints/stages.benchmark.contest
      - data/fingerprints/endebias.study.benchmark.contestants
      - data/fingerprints/endebias.study.benchmark.trained
      - data/fingerprints/endebias.methods
      - data/${profile.name}/classification/${item.data}/features/prepared
    params:
      - seed
      - profile
    outs:
      - data/${profile.name}/benchmark/${item.data}

  worlds:
    desc: Run and score them in the random worlds.
    matrix:
      of: ${profile.real.reports}
    wdir: ../..
    cmd: python -m stages.benchmark.contest worlds
    deps:
      - data/fingerprints/stages.benchmark.contest
      - data/fingerprints/endebias.study.benchmark.contestants
      - data/fingerprints/endebias.study.benchmark.trained
      - data/fingerprints/endebias.methods
      - data/check_params
    params:
      - profile
    outs:
      - data/${profile.name}/benchmark/worlds

  report:
    desc: Gather the one table of runs, and write the tables and the figure.
    matrix:
      of: ${profile.real.reports}
    wdir: ../..
    cmd: python -m stages.benchmark.report
    deps:
      - data/fingerprints/stages.benchmark.report
      - data/${profile.name}/benchmark
    params:
      - seed
      - profile.real
    outs:
      - metrics/${profile.name}/benchmark: {cache: false, persist: true}
      - plots/${profile.name}/benchmark: {cache: false, persist: true}

  true_scores:
    desc: Measure the intervals that evaluate gives from a checked sample.
    matrix:
      of: ${profile.real.reports}
    wdir: ../..
    cmd: python -m stages.benchmark.true_scores
    deps:
      - data/fingerprints/stages.benchmark.true_scores
      - data/${profile.name}/classification
    params:
      - seed
      - profile.real
    outs:
      - metrics/${profile.name}/true_scores: {cache: false, persist: true}

  measurements:
    desc: Plant wrong labels and noisy inputs in the tables, and compare the corrections.
    matrix:
      of: ${profile.real.reports}
    wdir: ../..
    cmd: python -m stages.benchmark.measurements
    deps:
      - data/fingerprints/stages.benchmark.measurements
      - data/fingerprints/endebias.study.benchmark.contestants
      - data/${profile.name}/classification
    params:
      - seed
      - profile.real
    outs:
      - metrics/${profile.name}/measurements: {cache: false, persist: true}

  quantities:
    desc: Measure RobustRegressor against robust regression and cleanlab.
    matrix:
      of: ${profile.real.reports}
    wdir: ../..
    cmd: python -m stages.benchmark.quantities
    deps:
      - data/fingerprints/stages.benchmark.quantities
      - data/fingerprints/sources.real
      - data/check_params
    params:
      - seed
      - profile.real.training_rows
    outs:
      - metrics/${profile.name}/quantities: {cache: false, persist: true}
