"""Finding widgets and acting on them. The tree says where to look, and the seat checks it and acts."""
