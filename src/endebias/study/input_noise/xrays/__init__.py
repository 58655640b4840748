"""The sensitivity analysis of Appendix D, on chest X-rays and their stand-ins."""
