//! A value that can be copied and compared by code that does not know its type.

use std::any::Any;

/// What an [`Opaque`] can hold.
pub(crate) trait Value: Any + Send + Sync {
    fn boxed_clone(&self) -> Box<dyn Value>;
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<T: Any + Clone + PartialEq + Send + Sync> Value for T {
    fn boxed_clone(&self) -> Box<dyn Value> {
        Box::new(self.clone())
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

/// A parser or its state, with the type erased. The default holds nothing.
#[derive(Default)]
pub(crate) struct Opaque(Option<Box<dyn Value>>);

impl Opaque {
    pub fn new(value: impl Value) -> Self {
        Self(Some(Box::new(value)))
    }

    #[inline]
    pub fn get<T: Value>(&self) -> Option<&T> {
        let value: &dyn Any = self.0.as_deref()?;
        value.downcast_ref()
    }
}

impl Clone for Opaque {
    fn clone(&self) -> Self {
        Self(self.0.as_deref().map(Value::boxed_clone))
    }
}

impl PartialEq for Opaque {
    fn eq(&self, other: &Self) -> bool {
        match (self.0.as_deref(), other.0.as_deref()) {
            (Some(own), Some(other)) => own.equals(other),
            (own, other) => own.is_none() && other.is_none(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Opaque;

    #[test]
    fn values_are_equal_only_with_equal_types() {
        let one = Opaque::new(1_u8);
        assert!(one.clone() == one && one.get() == Some(&1_u8));
        assert!(one != Opaque::new(2_u8) && one != Opaque::new(1_i8) && one != Opaque::default());
    }
}
