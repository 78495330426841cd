"""The executor: a step goes in and a result comes out."""
