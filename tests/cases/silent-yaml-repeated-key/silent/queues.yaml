mail: &mail { size: 1 }
mail: { size: 2 }
