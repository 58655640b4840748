# What END's identifier finds, as its depth, temperature and λ change.

vars:
  - ../../params.yaml

stages:
  trace:
    desc: Train the identifier in one case, and say what its SCF sets hold.
    matrix:
      case: ${profile.mechanism.cases}
    wdir: ../..
    cmd: python -m stages.mechanism.trace ${item.case.name}
    deps:
      - data/fingerprints/stages.mechanism.trace
      - data/${profile.name}/classification/${item.case.data}/features
    params:
      - seed
      - profile.training
      - profile.identifier
      - profile.mechanism.cases
    outs:
      - data/${profile.name}/mechanism/${item.case.name}

  report:
    desc: Gather the cases into a table and a figure.
    matrix:
      of: ${profile.mechanism.reports}
    wdir: ../..
    cmd: python -m stages.mechanism.report
    deps:
      - data/fingerprints/stages.mechanism.report
      - data/${profile.name}/mechanism
    params:
      - profile.mechanism.cases
    outs:
      - metrics/${profile.name}/mechanism: {cache: false, persist: true}
      - plots/${profile.name}/mechanism: {cache: false, persist: true}
