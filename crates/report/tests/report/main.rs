mod figures;
mod gallery;
mod page;
mod words;
