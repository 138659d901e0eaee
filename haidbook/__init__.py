"""The book's own code: a module or a folder for each chapter, and what several chapters share."""
