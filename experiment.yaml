# Lets `dvc exp run -S profile=NAME` merge profile/NAME.yaml into params.yaml.
defaults: [params, {profile: null}]
