"""Whether accuracy depends on the number of shapes, on the tool that draws them, or only on the error."""
