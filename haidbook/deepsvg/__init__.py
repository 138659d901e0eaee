"""An autoencoder of vector graphics."""
