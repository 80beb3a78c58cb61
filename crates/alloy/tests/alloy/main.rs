mod descriptors;
mod formulas;
mod table;
