# Our method and its peers, on real data and in random worlds: `dvc exp run -S profile=real`.
# Answers are kept in data/answers, so a stage that reruns refits only the contestants that changed.

vars:
  - ../../params.yaml

stages:
  contest:
    desc: Run and score the contestants on every repeat of a data set's cases.
    matrix:
      data: ${profile.real.datasets}
    wdir: ../..
    cmd: python -m stages.benchmark.contest ${item.data}
    deps:
      - data/fingerprints/stages.benchmark.contest
      - data/fingerprints/endebias.study.benchmark.contestants
      - data/fingerprints/endebias.study.benchmark.trained
      - data/fingerprints/endebias.methods
      - data/fingerprints/endebias.datasets
      - data/fingerprints/sources
      - data/check_params
    params:
      - seed
      - sources
      - datasets
      - profile
    outs:
      - data/${profile.name}/benchmark/${item.data}

  report:
    desc: Gather the one table of runs, and write the tables and the figure.
    matrix:
      of: ${profile.real.reports}
    wdir: ../..
    cmd: python -m stages.benchmark.report
    deps:
      - data/fingerprints/stages.benchmark.report
      - data/${profile.name}/benchmark
      - stages/benchmark/release.csv
      - metrics/scale.csv
    params:
      - seed
      - profile.real
    outs:
      - metrics/${profile.name}/benchmark: {cache: false, persist: true}
      - plots/${profile.name}/benchmark: {cache: false, persist: true}
