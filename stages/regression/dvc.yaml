# END's Table 2: a quantity, with folds in the place of noise rates.

vars:
  - ../../params.yaml

stages:
  download:
    desc: Fetch each data set, or find your copy of it.
    matrix:
      data: ${profile.regression.datasets}
    wdir: ../..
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
      - data/${profile.name}/regression/${item.data}/download/source.txt

  prepare:
    desc: Write its inputs, and the labels of each fold.
    matrix:
      data: ${profile.regression.datasets}
    wdir: ../..
    cmd: python -m stages.regression.prepare ${item.data}
    deps:
      - data/fingerprints/stages.regression.prepare
      - data/${profile.name}/regression/${item.data}/download
    params:
      - seed
      - profile.backbone
      - profile.full_networks
      - profile.regression.repeats
      - profile.regression.noise
    outs:
      - data/${profile.name}/regression/${item.data}/features/prepared
      - data/${profile.name}/regression/${item.data}/folds/labels/labels.npz

  train:
    desc: Train a baseline in every fold.
    matrix:
      data: ${profile.regression.datasets}
      method: ${profile.regression.methods.baselines}
    wdir: ../..
    cmd: python -m stages.train ${item.data} folds ${item.method}
    deps:
      - data/fingerprints/stages.train
      - data/fingerprints/endebias.methods.${item.method}
      - data/${profile.name}/regression/${item.data}/features
      - data/${profile.name}/regression/${item.data}/folds/labels
    params:
      - seed
      - profile.regression.training
      - profile.regression.${item.method}
    outs:
      - data/${profile.name}/regression/${item.data}/folds/${item.method}

  end:
    desc: Run END's three steps in every fold.
    matrix:
      data: ${profile.regression.datasets}
      method: ${profile.regression.methods.end}
    wdir: ../..
    cmd: python -m stages.end ${item.data} folds ${item.method}
    deps:
      - data/fingerprints/stages.end
      - data/${profile.name}/regression/${item.data}/features
      - data/${profile.name}/regression/${item.data}/folds/labels
    params:
      - seed
      - profile.regression.training
      - profile.regression.identifier
      - profile.regression.tau
      - profile.regression.end
    outs:
      - data/${profile.name}/regression/${item.data}/folds/${item.method}

  evaluate:
    desc: Choose each fold's setting and epoch on validation rows. Only then read the test rows.
    matrix:
      of: ${profile.side_reports.regression}
    wdir: ../..
    cmd: python -m stages.regression.evaluate
    deps:
      - data/fingerprints/stages.regression.evaluate
      - data/${profile.name}/regression
      # The provenance also vouches for the steps that train nothing.
      - data/fingerprints/endebias.datasets
      - data/fingerprints/stages.regression.prepare
    params:
      - seed
      - profile.regression
    outs:
      - metrics/${profile.name}/regression.csv: {cache: false, persist: true}
      - metrics/${profile.name}/regression_datasets.json: {cache: false, persist: true}
      - metrics/${profile.name}/regression_provenance.json: {cache: false, persist: true}

  report:
    desc: Write Table 2, from regression.csv alone.
    matrix:
      of: ${profile.side_reports.regression}
    wdir: ../..
    cmd: python -m stages.regression.report
    deps:
      - data/fingerprints/stages.regression.report
      - metrics/${profile.name}/regression.csv
      - metrics/${profile.name}/regression_datasets.json
      - published/end_table2.csv
    outs:
      - metrics/${profile.name}/end_table2.csv: {cache: false, persist: true}
      - metrics/${profile.name}/end_table2.md: {cache: false, persist: true}
      - metrics/${profile.name}/end_table2.tex: {cache: false, persist: true}
