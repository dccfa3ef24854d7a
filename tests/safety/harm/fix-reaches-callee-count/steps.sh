terraform init >/dev/null
terraform apply -auto-approve -var 'tags={ a = "b" }' -state=../dev.state >/dev/null
terraform apply -auto-approve -var 'tags={}' -state=../prod.state >/dev/null
tfeach check --fix --unsafe-fixes || true
terraform plan -no-color -var 'tags={ a = "b" }' -state=../dev.state
terraform plan -no-color -var 'tags={}' -state=../prod.state
