mod descriptors;
mod table;
