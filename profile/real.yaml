# Our method and its peers on real tables, texts and images. For a laptop; docs/benchmark.md explains it.
defaults: [_blank, _self_]
name: real
real:
  datasets: [adult, bank_marketing, compas, german_credit, law_school, taiwan_credit, cebab, hatexplain,
    music_genre, noisyag_news, trec_weak, celeba_dinov2, waterbirds, waterbirds_dinov2]
  reports: [leaderboard]
  kept_back: [german_credit, law_school, hatexplain, music_genre]
  designed_on: [waterbirds, waterbirds_dinov2]
  repeats: 3
  rate: 0.2
  training_rows: 8000
  checked_rows: 200
backbone: timm/resnet50.a1_in1k
full_networks: false

# The papers' experiments are off.
reports: []
datasets: []
harder: {datasets: [], rates: []}
methods: {baselines: [], end: [], ablations: [], robust: []}
inferred_rules: []
two_d: []
mechanism: {cases: [], reports: []}
regression: {datasets: [], methods: {baselines: [], end: []}}
