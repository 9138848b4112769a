"""Reading Word and PowerPoint files, which are zips of XML."""
