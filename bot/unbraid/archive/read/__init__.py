"""What commands, pages and the terminal ask of the archive, limited to what they may see."""
