//! Errors and notices are data: each serialises as its `code` and fields, which the report crate words.

use std::fmt;

use serde::Serialize;

/// Declares an enum of other errors or notices, each of which converts into it. With `over`, so does everything that
/// converts into the enum of the crate below.
#[macro_export]
macro_rules! gather {
    ($(#[$doc:meta])* $name:ident $(over $below:ident($lower:ty))? { $($variant:ident($source:ty),)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, schemars::JsonSchema)]
        #[serde(untagged)]
        pub enum $name {
            $($below($lower),)?
            $($variant($source),)*
        }

        $(impl<T: Into<$lower>> From<T> for $name {
            fn from(source: T) -> Self {
                Self::$below(source.into())
            }
        })?

        $(impl From<$source> for $name {
            fn from(source: $source) -> Self {
                Self::$variant(source)
            }
        })*
    };
}

/// Makes each type a [`std::error::Error`], which displays as its JSON.
#[macro_export]
macro_rules! errors {
    ($($name:ty),*) => {
        $(impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                $crate::messages::display(self, f)
            }
        }

        impl std::error::Error for $name {})*
    };
}

pub fn display(message: &impl Serialize, f: &mut fmt::Formatter) -> fmt::Result {
    f.write_str(&serde_json::to_string(message).map_err(|_| fmt::Error)?)
}
