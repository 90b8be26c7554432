"""The first format of a deck, which stored a page's widget keys and labels. A module for each page turns those into options."""
