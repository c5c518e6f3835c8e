//! The numbers that define a model, listed once.

use std::fmt;
use std::ops::{Index, IndexMut};

use crate::Error;
use crate::error::Allowed;

macro_rules! parameters {
    ($($(#[doc = $doc:literal])+ $field:ident / $variant:ident: $allowed:ident = $published:expr;)+) => {
        /// The numbers that define a model. The default has the published values, which leave every term
        /// after the first six numbers off.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[cfg_attr(
            feature = "serde",
            derive(serde::Serialize, serde::Deserialize),
            serde(default, deny_unknown_fields)
        )]
        pub struct Parameters {
            $($(#[doc = $doc])+ pub $field: f64,)+
        }

        /// One of the [`Parameters`], which it indexes. It prints as the field's name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Parameter {
            $($(#[doc = $doc])+ $variant,)+
        }

        impl Default for Parameters {
            fn default() -> Self {
                Self { $($field: $published,)+ }
            }
        }

        impl Parameter {
            /// Every parameter, in the order of the fields.
            pub const ALL: &[Self] = &[$(Self::$variant,)+];

            /// The field's name.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => stringify!($field),)+ }
            }

            /// What the parameter means, in a sentence or two.
            pub fn description(self) -> &'static str {
                match self { $(Self::$variant => concat!($($doc),+).trim_start(),)+ }
            }

            fn allowed(self) -> Allowed {
                match self { $(Self::$variant => Allowed::$allowed,)+ }
            }
        }

        impl Index<Parameter> for Parameters {
            type Output = f64;

            fn index(&self, parameter: Parameter) -> &f64 {
                match parameter { $(Parameter::$variant => &self.$field,)+ }
            }
        }

        impl IndexMut<Parameter> for Parameters {
            fn index_mut(&mut self, parameter: Parameter) -> &mut f64 {
                match parameter { $(Parameter::$variant => &mut self.$field,)+ }
            }
        }
    };
}

parameters! {
    /// The mean of a new player's skill.
    mu / Mu: Location = 25.0;
    /// The standard deviation of a new player's skill.
    sigma / Sigma: Deviation = 25.0 / 3.0;
    /// The standard deviation of a performance about the skill.
    beta / Beta: Deviation = 25.0 / 6.0;
    /// The standard deviation of the drift in skill before each of a player's matches, the first too.
    tau / Tau: NotNegative = 25.0 / 300.0;
    /// The standard deviation of the drift per square root of a day since the player's last match.
    gamma / Gamma: NotNegative = 0.0;
    /// The chance of a draw between players known to be equal.
    draw_probability / DrawProbability: BelowOne = 0.1;
    /// What each player of a team at home adds to their performance.
    home_advantage / HomeAdvantage: Location = 0.0;
    /// What every player adds to a team's performance besides skill. It matters only between uneven teams.
    head_count / HeadCount: Location = 0.0;
    /// The standard deviation of a player's offset in each context, such as a surface or a map.
    context_sigma / ContextSigma: NotNegative = 0.0;
    /// The skill that experience brings in the end.
    improvement / Improvement: Location = 0.0;
    /// The number of matches that bring half of the improvement.
    improvement_matches / ImprovementMatches: Deviation = 30.0;
    /// The skill that a very long absence costs.
    decay / Decay: Location = 0.0;
    /// The days of absence that cost half of the decay.
    decay_days / DecayDays: Deviation = 365.0;
    /// How far each match moves the start of later newcomers toward its players' mean plus the offset.
    newcomer_rate / NewcomerRate: Share = 0.0;
    /// Where newcomers start, relative to the active players.
    newcomer_offset / NewcomerOffset: Location = 0.0;
    /// How fast the draw margin between neighbours shrinks with more teams: it is times (2 / teams) to this power.
    draw_crowding / DrawCrowding: Power = 0.0;
    /// How far each match moves the draw margin toward what its own share of draws calls for.
    draw_rate / DrawRate: Share = 0.0;
    /// The share of draws at which the draw margin stays as the draw probability sets it.
    draw_share / DrawShare: Deviation = 0.1;
    /// The precision of a score margin as a reading of the lead in performance, in units of 1 / beta².
    margin_weight / MarginWeight: NotNegative = 0.0;
    /// The lead in performance that a margin of one unit stands for.
    margin_slope / MarginSlope: NotNegative = 25.0 / 6.0;
    /// The lead in performance that a win stands for, besides its margin.
    margin_bonus / MarginBonus: Location = 0.0;
    /// The power to which a margin is raised: below 1, each further point counts for less.
    margin_power / MarginPower: Power = 1.0;
    /// The power of the total score by which a margin is divided: 0 for differences, 1 for shares.
    margin_relative / MarginRelative: Share = 0.0;
    /// The unit of margins. It is negative if the lower score is the better.
    margin_unit / MarginUnit: NotZero = 1.0;
}

impl Parameters {
    pub(crate) fn check(&self) -> Result<(), Error> {
        Parameter::ALL.iter().try_for_each(|&each| each.allowed().check(each.name(), self[each]))
    }

    /// The parameters that have an effect: the first six, and those of each term that is on.
    pub fn in_use(&self) -> impl Iterator<Item = (Parameter, f64)> + use<> {
        let values = *self;
        let is_used = move |each: &Parameter| each.switch().is_none_or(|switch| values[switch] != 0.0);
        Parameter::ALL.iter().copied().filter(is_used).map(move |each| (each, values[each]))
    }
}

impl Parameter {
    /// The parameter that turns this one's term off by being 0. The published six have none.
    pub(crate) fn switch(self) -> Option<Self> {
        use Parameter::*;
        match self {
            Mu | Sigma | Beta | Tau | Gamma | DrawProbability => None,
            HomeAdvantage | HeadCount | ContextSigma | DrawCrowding => Some(self),
            DrawRate | DrawShare => Some(DrawRate),
            Improvement | ImprovementMatches => Some(Improvement),
            Decay | DecayDays => Some(Decay),
            NewcomerRate | NewcomerOffset => Some(NewcomerRate),
            MarginWeight | MarginSlope | MarginBonus | MarginPower | MarginRelative | MarginUnit => {
                Some(MarginWeight)
            }
        }
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
