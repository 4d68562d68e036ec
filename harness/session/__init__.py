"""`Session`: checks what was asked, builds the parts, and hands each job those that it needs."""
