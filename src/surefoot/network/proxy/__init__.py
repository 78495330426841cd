"""A SOCKS5 proxy on loopback, through which every connection of a context goes."""
