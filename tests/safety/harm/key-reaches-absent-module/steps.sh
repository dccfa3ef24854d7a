terraform init >/dev/null && terraform apply -auto-approve >/dev/null
mv api ../api
tfeach rename main.tf:2:12 gamma || true
mv ../api api
terraform plan -no-color
