module "banner" {
  source = "./banner"
}
