"""What a notebook needs besides the analyses: labelled calls, displays, figures and reports."""
