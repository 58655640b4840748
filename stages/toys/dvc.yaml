# END on synthetic data: its Figures 2, 3 and 6, and its theorems.

vars:
  - ../../params.yaml

stages:
  two_d:
    desc: Train the 2-D experiment's networks at one setting.
    matrix:
      setting: ${profile.two_d}
    wdir: ../..
    cmd: python -m stages.toys.two_d ${item.setting}
    deps:
      - data/fingerprints/stages.toys.two_d
      - data/check_params
    params:
      - seed
      - two_d.${item.setting}
    outs:
      - data/${profile.name}/two_d/${item.setting}

  two_d_report:
    desc: Draw them, and copy their numbers into git.
    matrix:
      of: ${profile.side_reports.two_d}
    wdir: ../..
    cmd: python -m stages.toys.two_d_report
    deps:
      - data/fingerprints/stages.toys.two_d_report
      - data/${profile.name}/two_d
    params:
      - profile.two_d
    outs:
      - metrics/${profile.name}/two_d.csv: {cache: false, persist: true}
      - metrics/${profile.name}/two_d_provenance.json: {cache: false, persist: true}
      - plots/${profile.name}/two_d: {cache: false, persist: true}

  theory:
    desc: Simulate Theorems 1 and 2. This is the same in every profile.
    wdir: ../..
    cmd: python -m stages.toys.theory
    deps:
      - data/fingerprints/stages.toys.theory
      - data/check_params
    params:
      - seed
      - theory
    outs:
      - metrics/theory.csv: {cache: false}
      - metrics/theory_provenance.json: {cache: false}
      - plots/theory.pdf: {cache: false}
      - plots/theory.png: {cache: false}
