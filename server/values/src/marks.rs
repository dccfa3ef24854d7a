use crate::Value;

bitflags::bitflags! {
    /// Facts that follow a value through every operation on it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Marks: u8 {
        const SENSITIVE = 1;
        const EPHEMERAL = 2;
        /// Something unseen took part in making this value. Terraform may hold it converted (a tuple
        /// as a set, an object as a map, a number as a string) or know more refinements of it, so
        /// nothing may be concluded from its exact type.
        const LOOSE = 4;
        /// A loop variable over a secret collection. Terraform marks only the loop's result, but
        /// the variable must not be shown either.
        const MASKED = 8;
        /// Whatever must not be shown.
        const SECRET = Self::SENSITIVE.bits() | Self::EPHEMERAL.bits() | Self::MASKED.bits();
    }
}

impl Value {
    /// Whether the value itself must not be shown. Its parts may be secret even if it is not.
    pub fn is_secret(&self) -> bool {
        self.marks().intersects(Marks::SECRET)
    }

    /// Whether the value or any part of it must not be shown.
    pub fn has_secret(&self) -> bool {
        self.all_marks().intersects(Marks::SECRET)
    }
}
