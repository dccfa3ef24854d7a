//! How the columns of positions are counted.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

impl Encoding {
    /// The column that follows this start of a line.
    pub fn column(self, before: &str) -> u32 {
        before.chars().map(|c| self.width(c)).sum::<usize>() as u32
    }

    /// How many bytes of a line come before a column. A column past the end of the line means its end,
    /// and one inside a character means its start.
    pub fn bytes_before(self, line: impl Iterator<Item = char>, column: u32) -> usize {
        let mut reached = 0;
        let before = line.take_while(|c| {
            reached += self.width(*c);
            reached <= column as usize && !matches!(c, '\r' | '\n')
        });
        before.map(char::len_utf8).sum()
    }

    fn width(self, c: char) -> usize {
        match self {
            Encoding::Utf8 => c.len_utf8(),
            Encoding::Utf16 => c.len_utf16(),
        }
    }
}
