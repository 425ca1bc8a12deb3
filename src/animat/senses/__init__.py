"""What creatures can perceive."""
