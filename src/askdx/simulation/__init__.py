"""Simulated patients, and the scores of their interviews."""
