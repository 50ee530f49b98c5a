"""Time every interface, beside Limnoria where it does the same job. Linux only."""
