"""Each question's frozen result. Its fields are its JSON, and its sentences are made from its fields alone."""
