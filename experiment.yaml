# Lets `dvc exp run -S profile=NAME` put profile/NAME.yaml into params.yaml.
defaults: [params, {profile: null}]
