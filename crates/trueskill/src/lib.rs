//! TrueSkill ratings.
