//! How each command's outcome is described, one module a command.

mod fit;

mod inspect;

mod predict;
