# The first epochs of `paper`'s identifiers. Nothing runs until `rehearsal.run` names some cases.

vars:
  - ../../params.yaml

stages:
  curve:
    desc: Train the whole network in one case, and score each epoch on the validation rows.
    matrix:
      case: ${rehearsal.run}
    wdir: ../..
    cmd: python -m stages.rehearsal.curve ${item.case}
    deps:
      - data/fingerprints/stages.rehearsal.curve
      - data/fingerprints/endebias.datasets
      - data/fingerprints/sources
      - data/check_params
    params:
      - seed
      - rehearsal.side
      - rehearsal.cases.${item.case}
      - profile/paper.yaml:
          - backbone
          - training
          - identifier
          - regression.training
          - regression.identifier
    outs:
      - metrics/rehearsal/${item.case}: {cache: false, persist: true}
