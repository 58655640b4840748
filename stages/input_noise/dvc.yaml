# The paper on noisy inputs. Only its Table 1 differs between profiles.

vars:
  - ../../params.yaml

stages:
  simulate:
    desc: Run the paper's simulations, and our comparison of all corrections.
    matrix:
      part:
        - paper
        - comparison
    wdir: ../..
    cmd: python -m stages.input_noise.simulate ${item.part}
    deps:
      - data/fingerprints/stages.input_noise.simulate
      - data/check_params
    params:
      - seed
      - input_noise.design
      - input_noise.${item.part}
    outs:
      - data/input_noise/${item.part}

  report:
    desc: Write Tables 2, 3 and E.1 to E.4, the comparison, and the check of the theorems.
    wdir: ../..
    cmd: python -m stages.input_noise.report
    deps:
      - data/fingerprints/stages.input_noise.report
      - data/input_noise
      - published/input_noise.csv
    params:
      - seed
      - input_noise
    outs:
      - metrics/input_noise/results.csv: {cache: false}
      - metrics/input_noise/provenance.json: {cache: false}
      - metrics/input_noise/tables: {cache: false}
      - plots/input_noise: {cache: false}
    metrics:
      - metrics/input_noise/summary.json: {cache: false}

  images:
    desc: Train and score classifiers of noisy images.
    matrix:
      of: ${profile.side_reports.input_images}
    wdir: ../..
    cmd: python -m stages.input_noise.images
    deps:
      - data/fingerprints/stages.input_noise.images
      - data/fingerprints/sources.chexpert
      - data/fingerprints/sources.pneumonia
      - data/check_params
    params:
      - seed
      - profile.input_images
    outs:
      - data/${profile.name}/input_images/run

  table1:
    desc: Write Table 1 from their scores.
    matrix:
      of: ${profile.side_reports.input_images}
    wdir: ../..
    cmd: python -m stages.input_noise.table1
    deps:
      - data/fingerprints/stages.input_noise.table1
      - data/${profile.name}/input_images
      - published/input_noise_table1.csv
    params:
      - profile.input_images
    outs:
      - metrics/${profile.name}/input_noise_table1.csv: {cache: false, persist: true}
      - metrics/${profile.name}/input_noise_table1.md: {cache: false, persist: true}
      - metrics/${profile.name}/input_noise_table1.tex: {cache: false, persist: true}
      - metrics/${profile.name}/input_noise_provenance.json: {cache: false, persist: true}

  framingham:
    desc: Correct real errors in blood pressure, if you have the Framingham readings.
    wdir: ../..
    cmd: python -m stages.input_noise.framingham
    deps:
      - data/fingerprints/stages.input_noise.framingham
      - data/fingerprints/sources.framingham
    params:
      - seed
    outs:
      - metrics/input_noise/framingham: {cache: false, persist: true}
