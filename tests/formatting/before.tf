variable names {
	type=list
}
variable "tags" { type="map" }
variable "text" {
type    = "string"
    default="${ "é" }"
}
variable "odd" {
type = "${string}"
}

resource terraform_data /* old */   web{
count="${length( var.names )}"   # one each
    input={
  name="${var.names [count.index]}"
    "😀"   =-1 // kept as written
  pair=[ for k,v in var.tags:"${ k }=${v}" if v!="" ]
}

  triggers_replace = "${merge(
  var.tags,
{a=1}
  )}"
}

locals {
stripped="${~ var.text ~}"
spaced=" ${~ var.text}"
two="${var.text}${var.text}"
nested="${"${var.text}"}"
enclosed="${(
1
)}"
own_line="${
var.text
}"
type=list
script=<<-EOT
      echo   ${ var.text }
   %{ if true ~}
    a  =  1
   %{ endif }
  EOT
}
