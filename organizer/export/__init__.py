"""Take a tree out of the program: as directories, XMP keywords, a table or a web gallery."""
