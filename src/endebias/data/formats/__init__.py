"""Files, frames and arrays, each read into one `Table`."""
