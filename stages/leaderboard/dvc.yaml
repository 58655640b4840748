# What the leaderboard adds to END's Table 1. The root's `evaluate` takes these runs in.

vars:
  - ../../params.yaml

stages:
  # ---- Our method, on Table 1's cells

  robust:
    desc: Train our method.
    matrix:
      data: ${profile.datasets}
      noise:
        - ${rates[0]}
        - ${rates[1]}
        - ${rates[2]}
        - ${rates[3]}
        - ${noise}
      method: ${profile.methods.robust}
    wdir: ../..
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

  infer:
    desc: Infer the validation rows' groups, for a selection rule that needs no true ones.
    matrix:
      data: ${profile.datasets}
      noise:
        - ${rates[0]}
        - ${rates[1]}
        - ${rates[2]}
        - ${rates[3]}
        - ${noise}
      rule: ${profile.inferred_rules}
    wdir: ../..
    cmd: python -m stages.leaderboard.infer_groups ${item.data} ${item.noise}
    deps:
      - data/fingerprints/stages.leaderboard.infer_groups
      - data/${profile.name}/classification/${item.data}/features
      - data/${profile.name}/classification/${item.data}/${item.noise}/labels
    params:
      - seed
    outs:
      - data/${profile.name}/classification/${item.data}/${item.noise}/inferred.npz

  # ---- Harder scenarios, at fewer rates

  harder_download:
    desc: Fetch each data set, or find your copy of it.
    matrix:
      data: ${profile.harder.datasets}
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
      - data/${profile.name}/classification/${item.data}/download/source.txt

  harder_features:
    desc: Turn it into what the network reads.
    matrix:
      data: ${profile.harder.datasets}
    wdir: ../..
    cmd: python -m stages.features ${item.data}
    deps:
      - data/fingerprints/stages.features
      - data/${profile.name}/classification/${item.data}/download
    params:
      - profile.backbone
      - profile.full_networks
    outs:
      - data/${profile.name}/classification/${item.data}/features/prepared

  harder_labels:
    desc: Corrupt its labels.
    matrix:
      data: ${profile.harder.datasets}
      noise: ${profile.harder.rates}
    wdir: ../..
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

  harder_train:
    desc: Train a baseline.
    matrix:
      data: ${profile.harder.datasets}
      noise: ${profile.harder.rates}
      method: ${profile.methods.baselines}
    wdir: ../..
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

  harder_end:
    desc: Run END's three steps.
    matrix:
      data: ${profile.harder.datasets}
      noise: ${profile.harder.rates}
      method: ${profile.methods.end}
    wdir: ../..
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

  harder_robust:
    desc: Train our method.
    matrix:
      data: ${profile.harder.datasets}
      noise: ${profile.harder.rates}
      method: ${profile.methods.robust}
    wdir: ../..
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

  harder_infer:
    desc: Infer the validation rows' groups.
    matrix:
      data: ${profile.harder.datasets}
      noise: ${profile.harder.rates}
      rule: ${profile.inferred_rules}
    wdir: ../..
    cmd: python -m stages.leaderboard.infer_groups ${item.data} ${item.noise}
    deps:
      - data/fingerprints/stages.leaderboard.infer_groups
      - data/${profile.name}/classification/${item.data}/features
      - data/${profile.name}/classification/${item.data}/${item.noise}/labels
    params:
      - seed
    outs:
      - data/${profile.name}/classification/${item.data}/${item.noise}/inferred.npz
