//! Turns the output of `terraform providers schema -json`, on standard input, into the bundled data files.
//! `scripts/provider-table.sh` runs this.

use std::error::Error;
use std::path::Path;
use std::{fs, io};

use tfeach_eval::providers::generate;

fn main() -> Result<(), Box<dyn Error>> {
    let generated = generate::from_json(&io::read_to_string(io::stdin())?)?;
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/providers");
    fs::write(folder.join("table.bin"), generated.table)?;
    fs::write(folder.join("primitive_names.txt"), generated.primitive_names)?;
    Ok(())
}
