-- Clicks by country. The hint holds the small table in memory and streams the log past it.
SELECT /*+ MAPJOIN(u) */ u.country, count(*) AS clicks, count(DISTINCT c.user_id) AS users
FROM clicks c JOIN users u ON c.user_id = u.user_id
GROUP BY u.country
ORDER BY clicks DESC, country;
