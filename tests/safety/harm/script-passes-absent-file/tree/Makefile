prod:
	terraform apply -var-file=../prod.tfvars
