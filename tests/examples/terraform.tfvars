network = {
  subnets = {
    private = { cidr = "10.0.1.0/24" }
    public  = { cidr = "10.0.2.0/24" }
  }
}
