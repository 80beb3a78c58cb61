mod client;
mod safety;
mod studies;
mod tabs;
