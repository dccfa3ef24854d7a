echo 'users = ["cy", "ann", "di"]' >../prod.tfvars
terraform init >/dev/null && terraform apply -auto-approve -var-file=../prod.tfvars >/dev/null
tfeach refactor count-to-for-each main.tf:5 --assume-defaults || true
tfeach rename main.tf:1:11 people || true
terraform plan -no-color -var-file=../prod.tfvars
