terraform init >/dev/null
for stage in dev prod; do terraform apply -auto-approve -var stage=$stage -state=../$stage.state >/dev/null; done
tfeach rename main.tf:2:12 gamma || true
for stage in dev prod; do terraform plan -no-color -var stage=$stage -state=../$stage.state; done
