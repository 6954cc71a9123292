//! Groups that are joined two at a time.

/// A partition of the numbers below a count. Each set goes by its lowest member.
///
/// ```
/// let mut sets = core_linalg::DisjointSets::new(4);
/// assert!(sets.join(3, 1) && !sets.join(1, 3));
/// assert_eq!(sets.into_lowest(), [0, 1, 2, 1]);
/// ```
#[derive(Clone, Debug)]
pub struct DisjointSets {
    /// No member is below its parent.
    parents: Vec<u32>,
}

impl DisjointSets {
    /// Each number in a set of its own.
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    /// Adds the next number, and returns it.
    #[inline]
    pub fn push(&mut self) -> u32 {
        let member = self.parents.len() as u32;
        self.parents.push(member);
        member
    }

    /// Returns whether the two were apart.
    #[inline]
    pub fn join(&mut self, a: u32, b: u32) -> bool {
        let (a, b) = (self.lowest(a), self.lowest(b));
        self.parents[a.max(b) as usize] = a.min(b);
        a != b
    }

    /// The lowest member of each number's set.
    pub fn into_lowest(self) -> Vec<u32> {
        let mut parents = self.parents;
        (0..parents.len()).for_each(|member| parents[member] = parents[parents[member] as usize]);
        parents
    }

    #[inline]
    fn lowest(&mut self, mut member: u32) -> u32 {
        let parents = &mut self.parents;
        while parents[member as usize] != member {
            parents[member as usize] = parents[parents[member as usize] as usize];
            member = parents[member as usize];
        }
        member
    }
}
