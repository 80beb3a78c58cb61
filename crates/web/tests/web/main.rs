mod client;
mod safety;
mod studies;
