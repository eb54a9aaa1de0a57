//! The native half of the Python package. `package/gridscan` has the public half, and its stubs.

mod arrow;
mod data;
mod errors;
mod explain;
mod grids;
mod scan;
mod signals;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::explain::{explain, holds};
    #[pymodule_export]
    use crate::grids::texts;
    #[pymodule_export]
    use crate::scan::{classify, count, masks};

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        // A panic reaches Python as an exception with its message, so it need not be printed too.
        // The hook affects only this extension, which has its own copy of the standard library.
        std::panic::set_hook(Box::new(|_| {}));
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
